"""`hearth serve`: Daphne, and a child process that holds a Celery worker and its broker.

A busy engine in the same process would slow every page. Two pipes join the two: the ids of
stacks to wake go down, and rings of the doorbell come up. Either may be lost.
"""
