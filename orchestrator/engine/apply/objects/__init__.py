"""Creates, changes, reads and deletes single objects in the cloud. Start at `lifecycle`."""
