"""Create and update, in three steps: the files, the parameters, the plan.

Every POST stores what it was sent in the draft and redirects, so Back and reload are always safe.
"""
