"""Adapters for other libraries. Each needs an extra, and nothing else imports it unasked."""
