"""What people type and upload."""
