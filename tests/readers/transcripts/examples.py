"""The story's run, as each harness would have written it."""

import json

from tests.readers.transcripts.story import TASK, OPENING, ANSWER, PATH, OLD, NEW, CONTENT, COMMAND, PRINTED, DIFF, KEY, SAID, READ, EDIT, RUN, STEPS, numbered, LISTING, EDITED, UPLOADED, EDITOR_CALLS, , , , CLAUDE_CALLS, , numbered, , , HERMES_CALLS, , , , with_ids


def chat_messages(calls=EDITOR_CALLS):
    messages = [{"role": "system", "content": "You are Kettlebot."}, {"role": "user", "content": UPLOADED}]
    for number, (call_id, name, arguments, result) in enumerate(with_ids(calls)):
        call = {"id": call_id, "function": {"name": name, "arguments": json.dumps(arguments)}}
        messages.append({"role": "assistant", "content": None if number else OPENING, "tool_calls": [call]})
        messages.append(
            {"role": "tool", "tool_call_id": call_id, "content": [{"type": "text", "text": result}]}
        )
    return [*messages, {"role": "assistant", "content": ANSWER}]


def xml_messages():
    messages = [{"role": "user", "content": UPLOADED}]
    for number, (name, arguments, result) in enumerate(EDITOR_CALLS):
        given = "".join(f"<parameter={key}>{value}</parameter>\n" for key, value in arguments.items())
        call = f"{'' if number else OPENING}\n\n<function={name}>\n{given}</function>"
        messages += [
            {"role": "assistant", "content": call},
            {"role": "user", "content": f"OBSERVATION:\n{result}"},
        ]
    return [*messages, {"role": "assistant", "content": f"{ANSWER}\n<function=submit>"}]


def claude_turns():
    yield "assistant", {"type": "text", "text": OPENING}
    for call_id, name, arguments, result in with_ids(CLAUDE_CALLS):
        yield "assistant", {"type": "tool_use", "id": call_id, "name": name, "input": arguments}
        yield (
            "user",
            {"type": "tool_result", "tool_use_id": call_id, "content": result, "is_error": name == "Bash"},
        )
    yield "assistant", {"type": "text", "text": ANSWER}


def claude_line(second, role, block, **more):
    return {
        "type": role,
        "sessionId": "s1",
        "uuid": f"u{second}",
        "parentUuid": None,
        "cwd": "/srv/kettle",
        "timestamp": f"2030-01-01T00:00:{second:04.1f}Z",
        "message": {"role": role, "model": "model-a", "content": [block]},
        **more,
    }


def claude_log():
    turns = [("user", {"type": "text", "text": TASK}), *claude_turns()]
    return [{"type": "summary"}, *(claude_line(second, *turn) for second, turn in enumerate(turns))]


def claude_stream(session="s1"):
    lines = [
        {"type": "system", "subtype": "hook_started"},
        {"type": "system", "subtype": "init", "model": "model-a", "cwd": "/srv/kettle"},
        *({"type": role, "message": {"content": [block]}} for role, block in claude_turns()),
        {
            "type": "result",
            "subtype": "success",
            "result": ANSWER,
            "total_cost_usd": 0.25,
            "duration_ms": 8000,
        },
    ]
    return [line | {"session_id": session} for line in lines]


def response_items(calls):
    items = [{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": OPENING}]}]
    for call_id, name, arguments, result in with_ids(calls):
        given = {"arguments": json.dumps(arguments)} if isinstance(arguments, dict) else {"input": arguments}
        kind = "function_call" if "arguments" in given else "custom_tool_call"
        items.append({"type": kind, "call_id": call_id, "name": name, **given})
        items.append({"type": f"{kind}_output", "call_id": call_id, "output": result})
    return [*items, {"type": "message", "role": "assistant", "content": ANSWER}]


def rollout():
    return {
        "responses_create_params": {
            "input": [],
            "metadata": {"instance_id": "kettle-1", "problem_statement": TASK},
        },
        "response": {"model": "model-a", "output": response_items(HERMES_CALLS)},
        "agent_ref": {"name": "hermes"},
        "instance_config": {"api_key": KEY},
        "model_patch": DIFF,
        "reward": 0.0,
    }


def codex_rollout():
    patch = f"*** Begin Patch\n*** Update File: {PATH}\n@@\n-{OLD}\n+{NEW}\n*** End Patch"
    calls = [
        (
            "apply_patch",
            patch,
            json.dumps({"output": "Success. Updated the following files:", "metadata": {"exit_code": 0}}),
        ),
        (
            "shell",
            {"command": ["bash", "-lc", COMMAND], "workdir": "/srv/kettle"},
            f"Exit code: 2\nWall time: 1 seconds\nOutput:\n{PRINTED}",
        ),
    ]
    said = ["<environment_context>\n<cwd>/srv/kettle</cwd>\n</environment_context>", TASK]
    items = [{"type": "message", "role": "user", "content": text} for text in said] + response_items(calls)
    return [
        {"type": "session_meta", "payload": {"id": "s1", "cwd": "/srv/kettle"}},
        {"type": "turn_context", "payload": {"model": "model-a"}},
        {"type": "event_msg", "payload": {"type": "task_started"}},
        *({"type": "response_item", "payload": item} for item in items),
        {"type": "event_msg", "payload": {"type": "agent_message", "message": ANSWER}},
        {"type": "event_msg", "payload": {"type": "task_complete"}},
    ]


def codex_exec():
    command = {"id": "3", "type": "command_execution", "command": f"/bin/zsh -lc '{COMMAND}'"}
    items = [
        {"id": "0", "type": "error", "message": "Only a warning."},
        {"id": "1", "type": "agent_message", "text": OPENING},
        {"id": "2", "type": "file_change", "changes": [{"path": PATH, "kind": "update"}]},
    ]
    return [
        {"type": "thread.started", "thread_id": "s1"},
        *({"type": "item.completed", "item": item} for item in items),
        {"type": "item.started", "item": command},
        {"type": "item.completed", "item": command | {"aggregated_output": PRINTED, "exit_code": 2}},
        {"type": "item.completed", "item": {"id": "4", "type": "agent_message", "text": ANSWER}},
        {"type": "turn.completed"},
    ]


def trajectory(steps, name="hermes", **more):
    return {
        "schema_version": "ATIF-v1.7",
        "agent": {"name": name, "model_name": "model-a"},
        "steps": steps,
        **more,
    }


def atif():
    steps = [{"source": "system", "message": "You are Kettlebot."}, {"source": "user", "message": TASK}]
    for number, (call_id, name, arguments, result) in enumerate(with_ids(HERMES_CALLS)):
        steps.append(
            {
                "source": "agent",
                "message": "[tool call]" if number else OPENING,
                "tool_calls": [{"tool_call_id": call_id, "function_name": name, "arguments": arguments}],
                "observation": {"results": [{"content": result}]},
            }
        )
    return trajectory(
        [*steps, {"source": "agent", "message": ANSWER}], final_metrics={"total_cost_usd": 0.25}
    )


def trial_result(**more):
    return {
        "task_name": "kettle-1",
        "trial_name": "kettle-1__x",
        "config": {"agent": {"env": {"API_KEY": KEY}}},
        "agent_info": {"name": "hermes", "model_info": {"name": "model-a"}},
        "agent_execution": {"started_at": "2030-01-01T00:00:00", "finished_at": "2030-01-01T00:00:08"},
        "verifier_result": {"rewards": {"reward": 1}},
        **more,
    }


def swe_agent():
    window = f"[File: {PATH} (3 lines total)]\r\n" + numbered("{}:{}").replace("\n", "\r\n")
    actions = [
        (OPENING, f'open "{PATH}"', window),
        ("", f"str_replace_editor str_replace {PATH} --old_str '{OLD}' --new_str '{NEW}'", EDITED),
        ("", COMMAND, PRINTED),
        (ANSWER, "submit", DIFF),
    ]
    return {
        "trajectory": [
            dict(zip(("thought", "action", "observation"), each, strict=True)) for each in actions
        ],
        "history": [
            {"role": "user", "content": "A demonstration.", "is_demo": True},
            {
                "role": "user",
                "content": f"Here's the issue text:\nISSUE:\n{TASK}\n\nINSTRUCTIONS:\nBe brief.",
            },
        ],
        "info": {"exit_status": "submitted", "submission": "\r\n" + DIFF.replace("\n", "\r\n")},
        "replay_config": json.dumps({"agent": {"model": {"name": "model-a", "api_key": KEY}}}),
    }


def mini_swe_agent():
    return {
        "trajectory_format": "mini-swe-agent-1",
        "info": {
            "exit_status": "Submitted",
            "submission": DIFF,
            "config": {
                "agent": {"instance_template": "Your job: {{task}}\nBe brief. {{system}}"},
                "model": {"model_name": "model-a", "model_kwargs": {"api_key": KEY}},
            },
        },
        "messages": [
            {"role": "user", "content": f"Your job: {TASK}\nBe brief. Linux"},
            {"role": "assistant", "content": f"{OPENING}\n\n```bash\n{COMMAND}\n```"},
            {"role": "user", "content": f"<returncode>2</returncode>\n<output>\n{PRINTED}\n</output>"},
            {
                "role": "assistant",
                "content": f"{ANSWER}\n```bash\necho COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT\n```",
            },
            {"role": "user", "content": DIFF},
        ],
    }


def openhands_events():
    exchanges = [
        ("read", {"path": PATH, "start": 0, "end": -1, "thought": OPENING}, LISTING, {}),
        ("edit", EDITOR_CALLS[1][1] | {"impl_source": "oh_aci"}, EDITED, {}),
        ("run", {"command": COMMAND}, PRINTED, {"metadata": {"exit_code": 2}}),
    ]
    events = [{"id": 0, "source": "user", "action": "message", "args": {"content": UPLOADED}}]
    for number, (action, arguments, content, extras) in enumerate(exchanges, 1):
        events.append({"id": number, "source": "agent", "action": action, "args": arguments})
        events.append({"cause": number, "observation": action, "content": content, "extras": extras})
    return [*events, {"source": "agent", "action": "finish", "args": {"final_thought": ANSWER}}]


def openhands_output():
    return {
        "instance_id": "kettle-1",
        "history": openhands_events(),
        "test_result": {"git_patch": DIFF},
        "metadata": {"llm_config": {"model": "model-a", "api_key": KEY}},
    }


def openhands_folder():
    events = [{"kind": "MessageEvent", "source": "user", "llm_message": {"content": [{"text": TASK}]}}]
    for number, (call_id, name, arguments, result) in enumerate(with_ids(EDITOR_CALLS)):
        seen = (
            {"output": PRINTED, "metadata": {"exit_code": 2}}
            if number == 2
            else {"content": [{"text": result}]}
        )
        call = {"source": "agent", "tool_name": name, "tool_call_id": call_id}
        events.append(
            call | {"kind": "ActionEvent", "action": arguments, "thought": "" if number else OPENING}
        )
        events.append(call | {"kind": "ObservationEvent", "observation": seen})
    events.append(
        {"kind": "ActionEvent", "source": "agent", "tool_name": "finish", "action": {"message": ANSWER}}
    )
    state = {"agent": {"llm": {"model": "model-a", "api_key": KEY}}, "execution_status": "finished"}
    return {"base_state.json": state} | {
        f"events/event-{number:05}-x.json": event for number, event in enumerate(events, 99_997)
    }


def inspect_sample(**more):
    messages = chat_messages()
    messages[-1]["content"] = "attachment://a1"
    return {"id": 1, "epoch": 1, "input": TASK, "messages": messages, "attachments": {"a1": ANSWER}, **more}


INSPECT_HEADER = {
    "status": "success",
    "eval": {"eval_id": "e1", "task": "kettle", "model": "model-a", "model_args": {"api_key": KEY}},
}
GEMINI_CALLS = [
    ("read_file", {"absolute_path": PATH}, CONTENT),
    ("replace", CLAUDE_CALLS[1][1], f"Successfully modified file: {PATH} (1 replacements)."),
    (
        "run_shell_command",
        {"command": COMMAND},
        f"Command: {COMMAND}\nOutput: {PRINTED}\nError: (none)\nExit Code: 2\nProcess Group PGID: 7",
    ),
]


def gemini_session():
    calls = [
        {
            "id": call_id,
            "name": name,
            "args": given,
            "result": [{"functionResponse": {"response": {"output": result}}}],
        }
        for call_id, name, given, result in with_ids(GEMINI_CALLS)
    ]
    messages = [
        {"id": "1", "type": "user", "content": [{"text": TASK}]},
        {"id": "2", "type": "gemini", "model": "model-a", "content": OPENING, "toolCalls": calls},
        {"id": "3", "type": "gemini", "content": ANSWER},
    ]
    return {"sessionId": "s1", "projectHash": "h", "messages": messages}


def gemini_lines():
    asked, acted, answered = gemini_session()["messages"]
    return [
        {"sessionId": "s1", "projectHash": "h"},
        asked,
        acted | {"toolCalls": []},
        {"$set": {}},
        acted,
        answered,
    ]


def gemini_stream():
    lines = [
        {"type": "init", "session_id": "s1", "model": "model-a"},
        {"type": "message", "role": "user", "content": TASK},
    ]
    lines += [
        {"type": "message", "role": "assistant", "content": part} for part in (OPENING[:4], OPENING[4:])
    ]
    for call_id, name, arguments, result in with_ids(GEMINI_CALLS):
        lines.append({"type": "tool_use", "tool_id": call_id, "tool_name": name, "parameters": arguments})
        lines.append({"type": "tool_result", "tool_id": call_id, "output": result})
    return [
        *lines,
        {"type": "message", "role": "assistant", "content": ANSWER},
        {"type": "result", "status": "success"},
    ]


def opencode_parts():
    content = numbered("{}: {}") + "\n\n(End of file - total 3 lines)"
    listing = f"<path>{PATH}</path>\n<type>file</type>\n<content>\n{content}\n</content>"
    states = {
        "read": {"input": {"filePath": PATH}, "output": listing},
        "edit": {
            "input": {"filePath": PATH, "oldString": OLD, "newString": NEW},
            "output": "Edit applied successfully.",
        },
        "bash": {"input": {"command": COMMAND}, "output": PRINTED, "metadata": {"exit": 2}},
    }
    calls = [{"type": "tool", "tool": tool, "callID": tool, "state": state} for tool, state in states.items()]
    return [
        {"type": "text", "text": OPENING},
        *calls,
        {"type": "text", "text": ANSWER},
        {"type": "step-finish", "cost": 0.25},
    ]


def opencode_export():
    asked = [{"type": "text", "text": TASK}, {"type": "text", "text": "Injected.", "synthetic": True}]
    return {
        "info": {"id": "s1"},
        "messages": [
            {"info": {"role": "user", "time": {"created": 1000}}, "parts": asked},
            {
                "info": {"role": "assistant", "modelID": "model-a", "time": {"completed": 9000}},
                "parts": opencode_parts(),
            },
        ],
    }


# By name: the files of one run. A `.jsonl` file is a list of lines, and a `.eval` file a dict of members.
EXAMPLES = {
    "atif": {"run.json": atif()},
    "harbor-trial": {
        "result.json": trial_result(),
        "agent/trajectory.json": atif(),
        "agent/log.jsonl": claude_stream(),
    },
    "claude-code-log": {"run.jsonl": claude_log()},
    "claude-code-stream": {"run.jsonl": claude_stream()},
    "codex-exec": {"run.jsonl": codex_exec()},
    "codex-rollout": {"run.jsonl": codex_rollout()},
    "gemini-cli": {"run.json": gemini_session()},
    "gemini-cli as lines": {"run.jsonl": gemini_lines()},
    "gemini-cli-stream": {"run.jsonl": gemini_stream()},
    "opencode": {"run.json": opencode_export()},
    "opencode-stream": {"run.jsonl": [{"sessionID": "s1", "part": part} for part in opencode_parts()]},
    "openhands-events": {"run.json": openhands_events()},
    "openhands-output": {"output.jsonl": [openhands_output()]},
    "openhands-folder": openhands_folder(),
    "swe-agent": {"run.traj": swe_agent()},
    "mini-swe-agent": {"run.traj.json": mini_swe_agent()},
    "inspect": {"log.json": INSPECT_HEADER | {"samples": [inspect_sample()]}},
    "inspect as an archive": {
        "log.eval": {"header.json": INSPECT_HEADER, "samples/1.json": inspect_sample()}
    },
    "responses": {"run.jsonl": [rollout()]},
    "chat-messages": {"run.json": {"messages": chat_messages(), "kwargs": {"api_key": KEY}}},
    "chat-messages with XML calls": {"run.json": xml_messages()},
}


