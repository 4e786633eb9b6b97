"""As much of Keystone v3 as clients need to sign in as one of Hearth's own users."""
