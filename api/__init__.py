"""State machines that keep AI agents on track through long tasks."""
