"""What a scaling group's page shows: its decisions, rules, chart and replays."""
