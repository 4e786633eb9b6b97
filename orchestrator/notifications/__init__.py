"""Tells chats, mailboxes and webhooks about conditions and plans. See docs/notifications.md."""
