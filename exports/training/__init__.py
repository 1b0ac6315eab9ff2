"""Training runs and scoring: jobs that start `modeling` as a process, and their pages."""
