"""The HTTP APIs: Heat's, identity, webhooks, guest metadata and the sandbox."""
