"""What operators rely on: metrics, retention, tracing, the audit log and outage handling."""
