"""The reset machine alone, in an async server with many users and no disk.

Each user has a namespace. Every agent's first refund fails, and one in ten keeps trying it: only those are blocked.
"""

import asyncio
import json
from collections import Counter

import batonpass

USERS = 50
engine = batonpass.Engine(None, store="memory", machines=["reset"])


async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    """The first line names the user (a real server would authenticate them); each later one is an event."""
    theirs = engine.within((await reader.readline()).decode().strip())
    async for line in reader:
        try:
            reply = (await theirs.asend(json.loads(line))).as_dict()
        except ValueError as error:
            reply = {"error": str(error)}
        writer.write(json.dumps(reply).encode() + b"\n")
        await writer.drain()
    writer.close()


async def agent(port: int, number: int) -> str:
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    writer.write(f"user{number}\n".encode())

    async def send(type: str, **fields: object) -> dict:
        writer.write(json.dumps({"type": type, "session": "chat", **fields}).encode() + b"\n")
        return json.loads(await reader.readline())

    try:
        for attempt in range(3):
            order = 17 if number % 10 == 0 else 17 + attempt
            decision = await send("tool_call", call=f"c{attempt}", kind="other", name="refund", input={"order": order})
            if decision["verdict"] == "deny":
                return f"blocked by {decision['findings'][0]['rule']}"
            await send("tool_result", call=f"c{attempt}", ok=order > 17, output="OrderLocked: it is under review")
        return "finished"
    finally:
        writer.close()


async def main() -> None:
    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        port = server.sockets[0].getsockname()[1]
        endings = await asyncio.gather(*(agent(port, number) for number in range(USERS)))
    for ending, count in Counter(endings).most_common():
        print(count, ending)
    engine.within("user0").forget()
    print("entries kept of user0:", len(list(engine.within("user0").journal())))


asyncio.run(main())
