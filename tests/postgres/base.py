"""The production backend, with a quicker way to empty its tables between tests."""

from dashboard.processes.cluster.postgres import base


class DatabaseOperations(base.DatabaseOperations):
    def sql_flush(self, style, tables, **options):
        """TRUNCATE makes new files for every table and index, however few rows there are."""
        return ["; ".join(f"DELETE FROM {self.quote_name(table)}" for table in tables)]


class DatabaseWrapper(base.DatabaseWrapper):
    ops_class = DatabaseOperations
