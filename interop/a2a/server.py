"""An agent on the official A2A Python SDK that does what the last order in its prompt says.

Usage: server.py JSONRPC|HTTP+JSON streaming|polling. It prints its URL, and then a line
for each task that is cancelled.
"""

import asyncio
import re
import socket
import sys
from collections import Counter

import uvicorn
from a2a.helpers import new_task_from_user_message, new_text_message, new_text_part
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes, create_rest_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCapabilities, AgentCard, AgentInterface, AgentSkill, Message
from starlette.applications import Starlette


def say(task: TaskUpdater, text: str) -> Message:
    return task.new_agent_message([new_text_part(text)])


def updater(context: RequestContext, queue: EventQueue) -> TaskUpdater:
    assert context.task_id and context.context_id
    return TaskUpdater(queue, context.task_id, context.context_id)


class Obedient(AgentExecutor):
    def __init__(self) -> None:
        self.turns: Counter[str | None] = Counter()

    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        task, text = updater(context, event_queue), context.get_user_input()
        if context.current_task:
            await task.complete(say(task, f"You said: {text}"))
            return

        self.turns[context.context_id] += 1
        orders = re.findall(r"do:(\w+)", text)
        if orders[-1] == "count":
            reply = f"Turn {self.turns[context.context_id]}, with {len(orders)} order."
            await event_queue.enqueue_event(new_text_message(reply, context_id=context.context_id))
            return

        assert context.message
        await event_queue.enqueue_event(new_task_from_user_message(context.message))
        await self.obey(orders[-1], task)

    async def obey(self, order: str, task: TaskUpdater) -> None:
        match order:
            case "reply":
                await task.start_work(say(task, "Let me look."))
                await task.add_artifact([new_text_part("It i")], artifact_id="a")
                await task.add_artifact([new_text_part("s up.")], artifact_id="a", append=True)
                await task.complete()
            case "decline":
                await task.complete(say(task, "NO_REPLY"))
            case "nothing":
                await task.complete()
            case "fail":
                await task.failed(say(task, "The disk is full."))
            case "ask":
                await task.requires_input(say(task, "Which cluster?"))
            case "hang":
                await task.start_work()
                await asyncio.Event().wait()

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        print("cancelled", flush=True)
        await updater(context, event_queue).cancel()


def main() -> None:
    binding, mode = sys.argv[1:]
    listener = socket.create_server(("127.0.0.1", 0))
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    card = AgentCard(
        name="obedient",
        description="Does as it is told.",
        version="1",
        default_input_modes=["text/plain"],
        default_output_modes=["text/plain"],
        skills=[AgentSkill(id="obey", name="Obey", description="Follows an order.", tags=["test"])],
        capabilities=AgentCapabilities(streaming=mode == "streaming"),
        supported_interfaces=[AgentInterface(url=url, protocol_binding=binding, protocol_version="1.0")],
    )
    handler = DefaultRequestHandler(Obedient(), InMemoryTaskStore(), card)
    routes = create_jsonrpc_routes(handler, "/") if binding == "JSONRPC" else create_rest_routes(handler)
    app = Starlette(routes=[*create_agent_card_routes(card), *routes])
    print(url, flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


if __name__ == "__main__":
    main()
