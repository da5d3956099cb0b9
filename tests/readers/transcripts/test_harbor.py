import pytest

from reviewer.model.run import Step
from tests.readers.transcripts import examples, sessions, story
from tests.readers.transcripts.files import read, read_one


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


@pytest.mark.parametrize(
    ("exception", "status"),
    [
        ("OutputTokenExceededError", "failed"),
        ("BudgetExceededError", "failed"),
        ("ApiUsageLimitError", "error"),
        ("AgentSafetyRefusalError", "refused"),
        ("AddTestsDirError", "ok"),
    ],
)
def test_an_exception_is_the_status_unless_it_is_the_verifiers(exception, status, tmp_path):
    result = examples.trial_result(exception_info={"exception_type": exception})
    assert (
        read_one(tmp_path, {"result.json": result, "agent/trajectory.json": examples.atif()}).status == status
    )


@pytest.mark.parametrize("resumed", [False, True])
def test_a_trial_of_several_steps_is_read_once_in_the_order_taken(resumed, tmp_path):
    turns = [{"source": source, "message": text} for source, text in [("user", "Fill."), ("agent", "Full.")]]
    later = [{"source": source, "message": text} for source, text in [("user", "Boil."), ("agent", "Hot.")]]
    spent = {
        "agent_result": {"cost_usd": 0.25},
        "agent_execution": examples.trial_result()["agent_execution"],
    }
    late = {"exception_info": {"exception_type": "AgentTimeoutError"}}
    result = examples.trial_result(
        config={"agent": {"resume_trajectory": resumed}},
        agent_execution=None,
        step_results=[{"step_name": "fill", **spent}, {"step_name": "boil", **spent, **late}],
    )
    run = read_one(
        tmp_path,
        {
            "result.json": result,
            "steps/fill/agent/trajectory.json": examples.trajectory(turns),
            "steps/fill/artifacts/model.patch": b"An earlier state.",
            "steps/boil/agent/trajectory.json": examples.trajectory(turns * resumed + later),
            "steps/boil/artifacts/model.patch": story.DIFF.encode(),
        },
    )
    assert (run.prompt, run.steps) == ("Fill.", (Step("message", "Full."), Step("user", "Boil.")))
    assert (run.output, run.diff) == ("Hot.", story.DIFF)
    assert (run.status, run.cost_usd, run.seconds) == ("timeout", 0.5, 16)


def test_a_trial_that_was_killed_before_its_result_is_one_run_beside_the_finished(tmp_path):
    agent = {"name": "hermes", "model_name": "maker/model-a", "env": {"API_KEY": story.KEY}}
    config = {"task": {"path": "tasks/kettle-2"}, "trial_name": "x", "trials_dir": "jobs", "agent": agent}
    runs, _ = read(
        tmp_path,
        {
            "a/config.json": config,
            "a/result.json": examples.trial_result(),
            "a/agent/trajectory.json": examples.atif(),
            "b/config.json": config,
            "b/agent/claude-code.jsonl": sessions.claude_stream()[:-3],
            "b/agent/sessions/s1.jsonl": sessions.claude_log()[:-2],
        },
    )
    assert [(run.id, run.status) for run in runs] == [
        ("hermes/model-a/kettle-1/1", "ok"),
        ("hermes/model-a/kettle-2/1", "incomplete"),
    ]
    assert story.KEY not in repr(runs)
