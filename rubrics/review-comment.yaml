# One code-review comment: keep it or drop it. AACR-Bench's labels are answers to `valid`.
# To adapt it: reviewer rubric review-comment > mine.yaml
name: review-comment
version: 1
instructions: |
  Decide whether each comment is a real finding. Tone, length and polish do not count, and a
  small point is still valid if it is true. Dropping a real finding costs more than keeping a
  false one, so answer No only when you can say what is wrong with the comment.
criteria:
  - id: valid
    question: Is the comment a valid finding?
    type: scale
    options:                   # worst first
      - id: "no"
        label: "No"
        help: It is mistaken, is not about this code, or names nothing to act on.
        needs_note: true       # dropping a real finding is the costly mistake
      - id: "yes"
        label: "Yes"
        help: It names a real fault or a sound improvement, however small.
