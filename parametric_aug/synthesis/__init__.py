"""Terms, their prior, their search and their export. Nothing here knows a domain."""
