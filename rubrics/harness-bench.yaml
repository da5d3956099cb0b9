# Harness Bench's three human scores. With the two measured entries, the overall score is
# Harness Bench's own. Keep the criteria's ids: its export fills each score from the same id.
# To adapt it: reviewer rubric harness-bench > mine.yaml
name: harness-bench
version: 1
instructions: |
  Give each score as a number from 0 to 1. Start from the nearest landmark under the question,
  and move off it only for a reason that you could state. Leave time and cost aside: they are
  measured, and added afterwards.
criteria:
  - id: task_success
    question: How much of the task was accomplished?
    help: "0: none of it. 0.5: the main part, with a requirement missed. 1: every requirement."
    type: number
    min: 0
    max: 1
    weight: 0.4

  - id: output_quality
    question: How good is the output?
    help: "0: unusable. 0.5: usable after real rework. 1: accurate, clear and usable as it stands."
    type: number
    min: 0
    max: 1
    weight: 0.3

  - id: observable_trace_quality
    question: How well do the steps show what was done?
    help: "0: you cannot tell. 0.5: you can follow it, with gaps. 1: each result traces to a step."
    type: number
    min: 0
    max: 1
    weight: 0.1
    stage: process             # asked once the scores above are locked

measured:                      # each counts as max(0, 1 - field / budget)
  - {id: latency, field: latency_ms, budget: latency_budget_ms, weight: 0.1}
  - {id: cost, field: cost_usd, budget: cost_budget_usd, weight: 0.1}
