"""Blinded human review of AI-agent runs."""
