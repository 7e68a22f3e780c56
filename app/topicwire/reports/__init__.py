"""What people read outside the dashboard: briefings, Atom feeds and an analysis's page."""
