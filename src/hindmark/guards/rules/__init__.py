"""Rules: memories with a check, which a hook enforces once a person has turned them on."""
