"""`hearth web` and `hearth worker`: any number of each, joined by PostgreSQL and Redis.

Redis only makes things prompt. Without it, workers sweep and pages poll.
"""
