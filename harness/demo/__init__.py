"""`batonpass demo`: a scripted agent under the real engine. `night` is the short story, and `story` the long one."""
