"""The MCP server, through which an assistant reads the news. It is loaded by its first request."""
