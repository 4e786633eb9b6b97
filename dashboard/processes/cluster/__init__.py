"""`hearth web` and `hearth worker`: any number of each, sharing PostgreSQL and Redis.

Redis only reduces latency. While it is down, workers and pages poll the database.
"""
