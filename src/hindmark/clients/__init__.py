"""One adapter for each client. No other package names a client."""

# In a hook, this holds the client's process id, on systems where `/proc` cannot tell it.
PROCESS_VARIABLE = "CLAUDE_PID"
