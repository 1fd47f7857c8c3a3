"""`python -m batonpass.hosts.mcp [HOST]`"""

import sys

from batonpass.hosts.mcp.server import serve

serve(*sys.argv[1:2])
