# A written answer to a question or an instruction.
# To adapt it: reviewer rubric answer > mine.yaml
name: answer
version: 1
instructions: |
  Read the task, then the answer. Judge it as the person who asked would. Length, confidence
  and formatting earn nothing by themselves. Answer each question on its own: an answer can
  be clear and wrong, or right and incomplete.
criteria:
  - id: correct
    question: Is what it says correct?
    help: Judge what is there. What is missing belongs to the next question.
    type: scale
    weight: 2                  # counts twice in the overall score
    options:                   # worst first
      - id: "no"
        label: "No"
        help: The main claim is wrong or made up, or there is no answer.
      - id: partly
        label: Partly
        help: The main claim is right, but you can point to an error that could mislead.
      - id: "yes"
        label: "Yes"
        help: You can point to no error that would matter to the asker.

  - id: complete
    question: Does it cover what was asked?
    type: scale
    options:
      - id: "no"
        label: "No"
        help: It misses the main request, or answers another question.
      - id: partly
        label: Partly
        help: It meets the main request, but skips a part or a stated constraint.
      - id: "yes"
        label: "Yes"
        help: Every part and every stated constraint is met.

  - id: clear
    question: Is it easy to use?
    type: scale
    options:
      - id: "no"
        label: "No"
        help: After two readings you are still unsure what it says.
      - id: partly
        label: Partly
        help: The point is there, but you had to dig for it or read twice.
      - id: "yes"
        label: "Yes"
        help: One reading is enough, and little could be cut.
