from pathlib import Path


def test_without_a_terminal_the_demo_runs_the_whole_loop_and_can_run_again(cli):
    printed = cli("demo").out
    assert "fictional" in printed and "simulated" in printed and "fictional-heron scored higher" in printed
    status = cli.json("status", "demo")
    assert [status[name] for name in ("systems", "empty_runs", "open_disputes", "ruled_items")] == [
        3,
        1,
        0,
        5,
    ]
    assert status["unblinded"] and "fictional-heron" in Path("sessions/demo/report.html").read_text()
    assert cli("demo").out == printed
    cli("verify", "demo")


def test_the_demo_leaves_a_study_of_your_own_alone(cli):
    cli.study(name="demo")
    assert "a study of your own" in cli.refused("demo")
