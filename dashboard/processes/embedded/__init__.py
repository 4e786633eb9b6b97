"""`hearth serve`: Daphne, and a child process with a Celery worker and an in-memory broker.

A busy engine in the web process would slow every page. The child's stdin carries the ids of stacks
to run, and its stdout the ids of stacks that changed. A line may be lost, since both sides poll.
"""
