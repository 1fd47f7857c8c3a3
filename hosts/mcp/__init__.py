"""The MCP server named `batonpass`: the actions as tools."""
