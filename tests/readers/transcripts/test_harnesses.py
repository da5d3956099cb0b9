import json
import zipfile

import pytest

from reviewer.model import limits
from reviewer.model.errors import ReviewerError
from reviewer.model.run import Step
from tests.readers.transcripts import examples, sessions, story
from tests.readers.transcripts.files import read, read_one, write, zstd_archive

ORPHAN = "a subagent or continuation file came without its parent, and is a run of its own"


def said(text, source="agent", **more):
    return {"source": source, "message": text, **more}


def texts(run):
    return [step.text for step in run.steps] + [run.output]


CONTINUATION = examples.trajectory(
    [said(story.TASK, "user", is_copied_context=True), said("Three.")],
    agent={"name": "hermes", "extra": {"continuation_index": 1}},
    final_metrics={"total_cost_usd": 0.5},
)


def test_continuations_and_subagents_join_their_parent(tmp_path):
    references = [{"trajectory_path": "a-helper.json"}, {"trajectory_id": "inner"}]
    first = examples.trajectory(
        [
            said(story.TASK, "user"),
            said("One.", observation={"results": [{"subagent_trajectory_ref": references}]}),
        ],
        subagent_trajectories=[examples.trajectory([said("Embedded.")], trajectory_id="inner")],
        continued_trajectory_ref="a-rest.json",
        final_metrics={"total_cost_usd": 0.2},
    )
    helper = examples.trajectory([said("Delegated.", "user"), said("Two.")])
    run = read_one(tmp_path, {"main.json": first, "a-rest.json": CONTINUATION, "a-helper.json": helper})
    assert (run.prompt, texts(run), run.cost_usd) == (
        story.TASK,
        ["One.", "Two.", "Embedded.", "Three."],
        0.5,
    )


def test_a_continuation_without_its_parent_is_a_run_and_says_so(tmp_path):
    (run,), findings = read(tmp_path, {"rest.json": CONTINUATION})
    assert (run.prompt, run.output, findings.notices[ORPHAN]) == (story.TASK, "Three.", 1)


def test_trajectories_that_refer_to_each_other_are_one_run(tmp_path):
    files = {
        f"{a}.json": examples.trajectory([said(a)], continued_trajectory_ref=f"{b}.json")
        for a, b in ("ab", "ba")
    }
    assert texts(read_one(tmp_path, files)) == ["a", "b"]


def test_a_reference_out_of_the_source_is_not_followed(tmp_path):
    write(tmp_path, {"private.json": examples.trajectory([said("Private.")])})
    first = examples.trajectory([said("One.")], continued_trajectory_ref="../private.json")
    (run,), findings = read(tmp_path / "runs", {"run.json": first})
    assert texts(run) == ["One."]
    assert any("missing" in notice for notice in findings.notices)


@pytest.mark.parametrize(
    "reply",
    [
        json.dumps(
            {
                "analysis": "Empty.",
                "plan": "List.",
                "commands": [{"keystrokes": "ls\n"}],
                "task_complete": True,
            }
        ),
        '<response>\n<analysis>Empty.</analysis><plan>List.</plan><commands><keystrokes duration="1">ls\n'
        "</keystrokes></commands><task_complete>true</task_complete></response>",
    ],
)
def test_terminus_replies_become_words_and_commands(reply, tmp_path):
    screen = {"results": [{"content": "New Terminal Output:\nme@box:/w# ls\na\n"}]}
    run = read_one(
        tmp_path, {"run.json": examples.trajectory([said(reply, observation=screen)], "terminus-2")}
    )
    assert (run.status, run.steps) == ("ok", (Step("message", "Empty.\nList."), Step("run", "ls", "a")))


def test_what_harbor_appends_to_a_result_is_left_out(tmp_path):
    step = said(
        "Executed Bash c1",
        tool_calls=[{"tool_call_id": "c1", "function_name": "Bash", "arguments": {"command": "ls"}}],
        observation={"results": [{"content": "a\n\n[stdout]\na\n\n[error] tool reported failure"}]},
    )
    run = read_one(tmp_path, {"run.json": examples.trajectory([step], "claude-code")})
    assert run.steps == (Step("run", "ls", "a", failed=True),)


def test_a_harbor_job_has_one_run_a_trial_whatever_the_trial_left(tmp_path):
    def ended(name, exception):
        return examples.trial_result(task_name=name, exception_info={"exception_type": exception})

    runs, findings = read(
        tmp_path,
        {
            "result.json": {"n_total_trials": 3},
            "config.json": {},
            "a/result.json": ended("slow", "AgentTimeoutError"),
            "a/agent/trajectory.json": examples.atif(),
            "a/agent/sessions/s1.jsonl": sessions.claude_log(),
            "b/result.json": ended("unbuilt", "RuntimeError"),
            "c/result.json": ended("unverified", "VerifierTimeoutError"),
            "c/agent/claude-code.jsonl": sessions.claude_stream(),
            "c/artifacts/logs/model.patch": story.DIFF.encode(),
        },
    )
    assert [(run.task, run.status, len(run.steps), run.diff) for run in runs] == [
        ("slow", "timeout", 4, ""),
        ("unbuilt", "error", 0, ""),
        ("unverified", "ok", 4, story.DIFF),
    ]
    assert findings.notices["a Harbor trial has no transcript that could be read"] == 1


def subagent_log(prompt="Delegated."):
    turns = [(1.2, "user", prompt), (1.4, "assistant", "From the subagent.")]
    return [
        sessions.claude_line(second, role, {"type": "text", "text": text}, isSidechain=True, agentId="x")
        for second, role, text in turns
    ]


@pytest.mark.parametrize("place", ["s1/subagents/agent-x.jsonl", "agent-x.jsonl"])
def test_a_claude_subagent_joins_its_session_in_order_of_time(place, tmp_path):
    log = sessions.claude_log()
    log[4]["toolUseResult"] = {"agentId": "x"}
    run = read_one(
        tmp_path, {"s1.jsonl": log, place: subagent_log(), "agent-w.jsonl": subagent_log("Warmup")}
    )
    assert run.steps == (story.SAID, Step("message", "From the subagent."), *story.STEPS[1:])


def test_a_claude_subagent_alone_is_a_run_and_says_so(tmp_path):
    (run,), findings = read(tmp_path, {"agent-x.jsonl": subagent_log()})
    assert (run.prompt, run.output, findings.notices[ORPHAN]) == ("Delegated.", "From the subagent.", 1)


def test_lines_repeated_by_resuming_and_lines_the_harness_injects_are_no_steps(tmp_path):
    injected = sessions.claude_line(9, "user", {"type": "text", "text": "A skill's text."}, isMeta=True)
    assert (
        read_one(tmp_path, {"s1.jsonl": [*sessions.claude_log(), injected, *sessions.claude_log()]}).steps
        == story.STEPS
    )


def test_streams_appended_to_one_file_are_separate_runs(tmp_path):
    runs, _ = read(tmp_path, {"all.jsonl": sessions.claude_stream("s1") + sessions.claude_stream("s2")})
    assert [run.steps for run in runs] == [story.STEPS, story.STEPS]


def test_a_codex_command_that_never_completed_is_kept(tmp_path):
    assert read_one(tmp_path, {"run.jsonl": sessions.codex_exec()[:5]}).steps[-1] == Step(
        "run", story.COMMAND
    )


def test_an_openhands_error_is_not_blamed_on_the_call_before_it(tmp_path):
    error = {"observation": "error", "content": "Parameter 'command' is expected to be one of", "extras": {}}
    run = read_one(tmp_path, {"run.json": [*examples.openhands_events()[:3], error]})
    assert run.steps == (story.SAID, story.READ, Step("other", "", "The call was malformed.", failed=True))


def test_an_openhands_edit_that_ran_as_python_is_an_edit(tmp_path):
    code = f"print(file_editor(**{story.EDITOR_CALLS[1][1]!r}))"
    assert read_one(tmp_path, {"run.json": [{"action": "run_ipython", "args": {"code": code}}]}).steps == (
        story.EDIT,
    )


def exited(record, status):
    return record | {"info": record["info"] | {"exit_status": status}}


def inspect_log(**more):
    return examples.INSPECT_HEADER | {"samples": [examples.inspect_sample(**more)]}


@pytest.mark.parametrize(
    ("record", "status"),
    [
        (exited(examples.mini_swe_agent(), "LimitsExceeded"), "failed"),
        (exited(examples.mini_swe_agent(), "RateLimitError"), "error"),
        (exited(examples.mini_swe_agent(), "Timeout"), "timeout"),
        (exited(examples.swe_agent(), "submitted (exit_cost)"), "failed"),
        (exited(examples.swe_agent(), None), "incomplete"),
        (examples.openhands_output() | {"error": "RuntimeError: Agent reached maximum iteration"}, "failed"),
        (examples.openhands_output() | {"error": f"AuthenticationError: bad key {story.KEY}"}, "error"),
        (examples.rollout() | {"agent_timed_out": True}, "timeout"),
        (inspect_log(limit={"type": "time"}), "timeout"),
        (inspect_log(limit={"type": "token"}), "failed"),
        (inspect_log(error={"message": "Boom."}), "error"),
        (inspect_log(output={"choices": [{"stop_reason": "content_filter"}]}), "refused"),
        ([*sessions.claude_stream()[:-1], {"type": "result", "subtype": "error_max_turns"}], "failed"),
        ([*sessions.codex_exec()[:-1], {"type": "turn.failed"}], "error"),
    ],
)
def test_how_a_run_ended_becomes_its_status(record, status, tmp_path):
    run = read_one(tmp_path, {"run.json": record})
    assert run.status == status
    assert story.KEY not in repr(run)


def test_the_last_turn_of_a_chat_may_be_in_its_response(tmp_path):
    *messages, last = examples.chat_messages()
    run = read_one(
        tmp_path,
        {"run.json": {"messages": messages, "response": {"model": "m", "choices": [{"message": last}]}}},
    )
    assert (run.system, run.steps, run.output) == ("m", story.STEPS, story.ANSWER)


def test_a_record_with_a_task_column_is_a_row_of_a_run_table(tmp_path):
    row = {"task": "t", "system": "s", "status": "timeout", "messages": examples.chat_messages()}
    run = read_one(tmp_path, {"runs.jsonl": [row]})
    assert (run.task, run.system, run.status, run.steps) == ("t", "s", "timeout", story.STEPS)


def test_an_inspect_prompt_holds_the_choices_and_not_the_solver_template(tmp_path):
    messages = [{"role": "user", "content": "Pick a letter. Hot?"}, {"role": "assistant", "content": "A"}]
    run = read_one(
        tmp_path, {"log.json": inspect_log(input="Hot?", choices=["yes", "no"], messages=messages)}
    )
    assert (run.task, run.prompt, run.steps, run.output) == ("kettle/1", "Hot?\n\nA) yes\nB) no", (), "A")


def packed(sample, claimed_size=None):
    return zstd_archive(examples.INSPECT_HEADER, sample, claimed_size)


def test_an_inspect_archive_packed_with_zstd_is_read(tmp_path):
    assert read_one(tmp_path, {"log.eval": packed(examples.inspect_sample())}).steps == story.STEPS


@pytest.mark.parametrize(
    ("archive", "message"),
    [
        (packed(examples.inspect_sample(), claimed_size=10), r"samples/1.json: it is damaged"),
        (
            packed(examples.inspect_sample(), claimed_size=limits.FILE_BYTES + 1),
            "more than the limit of 512 MB",
        ),
        (packed(examples.inspect_sample(), claimed_size=limits.DECOMPRESSED_BYTES + 1), "limit of 1,024 MB"),
        (packed(json.loads("[" * 300 + "]" * 300)), "nested more than"),
        (packed(examples.inspect_sample())[:-40], r"log.eval: this Inspect log is damaged or cut short"),
    ],
    ids=["understated size", "large member", "large archive", "deep nesting", "cut short"],
)
def test_a_bad_archive_is_refused_with_its_cause(archive, message, tmp_path):
    with pytest.raises(ReviewerError, match=message):
        read(tmp_path, {"log.eval": archive})


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_an_unfinished_archive_gives_the_last_version_of_each_sample(tmp_path):
    with zipfile.ZipFile(tmp_path / "log.eval", "w") as archive:
        archive.writestr("_journal/start.json", json.dumps(examples.INSPECT_HEADER))
        archive.writestr("samples/1.json", json.dumps(examples.inspect_sample(error={"message": "Boom."})))
        archive.writestr("samples/1.json", json.dumps(examples.inspect_sample()))
    assert read_one(tmp_path, {}).status == "ok"
