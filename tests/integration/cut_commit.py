"""A proxy before MariaDB that, whenever FLAG exists, removes it and loses a COMMIT's answer.

Usage: cut_commit.py PORT FLAG
"""

import asyncio
import os
import sys

PORT, FLAG = int(sys.argv[1]), sys.argv[2]


async def relay(client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
    server, to_server = await asyncio.open_connection("127.0.0.1", 3306)
    cutting = False

    async def answer() -> None:
        while (data := await server.read(65536)) and not cutting:
            to_client.write(data)
        to_client.close()

    answers = asyncio.create_task(answer())
    while data := await client.read(65536):
        if b"INTO records" in data and data.endswith(b"COMMIT") and os.path.exists(FLAG):
            os.unlink(FLAG)
            cutting = True
        to_server.write(data)
    to_server.close()
    await answers


async def main() -> None:
    await (await asyncio.start_server(relay, "127.0.0.1", PORT)).serve_forever()


asyncio.run(main())
