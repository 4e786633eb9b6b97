"""Who is asking: one of Hearth's own users, through as much of Keystone v3 as that takes, or a
user of the cloud for whose Heat it stands in."""
