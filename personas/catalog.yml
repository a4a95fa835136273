title: Crew
prefix: crew
description: Subagent personas for coding agents. Each does one job, with the fewest tools that the job needs.

categories:
  research: Find out what the code, its history and its dependencies really do.
  planning: Turn a goal into steps that someone else can carry out.
  implementation: Change code, tests and docs, and show that the change works.
  review: Read a change and report what is wrong with it.
  document-review: Read a plan or a specification before anyone builds it.

packs:
  starter:
    description: The everyday loop of finding the code, planning, making the change and reviewing it. Start here.
    personas: [scout, planner, worker, reviewer]
    workflows: [implement, scout-and-plan, implement-and-review]
  review:
    description: Read-only code reviewers, one for each kind of defect, all reporting in one format that a parent can merge.
    personas:
      - reviewer
      - general
      - correctness-reviewer
      - security-reviewer
      - performance-reviewer
      - conventions-reviewer
      - testing-reviewer
      - reliability-reviewer
      - api-contract-reviewer
      - data-migrations-reviewer
      - maintainability-reviewer
      - code-simplicity-reviewer
      - adversarial-reviewer
      - cli-readiness-reviewer
      - previous-comments-reviewer
      - architecture-strategist
      - deployment-verification-agent
    workflows: [parallel-review]
  research:
    description: Answers from the repository, its history, its issue tracker and the web, with sources.
    personas:
      - scout
      - explorer
      - librarian
      - researcher
      - repo-research-analyst
      - best-practices-researcher
      - framework-docs-researcher
      - git-history-analyzer
      - issue-intelligence-analyst
  planning:
    description: From a loose goal or a screen that does not work to an ordered list of steps, and someone to carry it out.
    personas: [scout, librarian, planner, interactive-planner, design-engineer, spec-flow-analyzer, executor]
    workflows: [scout-and-plan, redesign, plan-and-execute]
  document-review:
    description: Read-only reviewers for plans, proposals and specifications, each looking from a different side.
    personas:
      - coherence-reviewer
      - feasibility-reviewer
      - scope-guardian-reviewer
      - product-lens-reviewer
      - design-lens-reviewer
      - security-lens-reviewer
      - adversarial-document-reviewer

workflows:
  implement:
    description: Find the code that matters, plan the change, then make it.
    steps:
      - {persona: scout, task: "Find what this change will touch: {input}"}
      - {persona: planner, task: "Plan this change: {input}\n\nThe scout's brief:\n{previous}"}
      - {persona: worker, task: "Make this change: {input}\n\nThe plan:\n{previous}"}
  scout-and-plan:
    description: Get a plan that is grounded in the code, and change nothing.
    steps:
      - {persona: scout, task: "Find what this change will touch: {input}"}
      - {persona: planner, task: "Plan this change: {input}\n\nThe scout's brief:\n{previous}"}
    after: Show the plan to the user. Do not carry it out.
  implement-and-review:
    description: Make a change, have it reviewed with fresh eyes, then fix what the review found.
    steps:
      - {persona: worker, task: "Make this change: {input}"}
      - {persona: reviewer, task: "Review the change made for: {input}\n\nIts author's report names the changed lines:\n{previous}"}
      - {persona: worker, task: "This change has been made: {input}\n\nAct on its review:\n{previous}"}
  parallel-review:
    description: Three reviewers read the same diff at once, and the parent agent weighs what they find.
    before: >-
      The reviewers cannot run commands. Get the diff yourself (the uncommitted changes, unless the request names
      others) and paste it at the end of every task.
    steps:
      - parallel:
          - {persona: security-reviewer, label: security, task: "Review this change for security: {input}"}
          - {persona: performance-reviewer, label: performance, task: "Review this change for performance: {input}"}
          - {persona: conventions-reviewer, label: conventions, task: "Review this change against the project's conventions: {input}"}
    after: >-
      The final judgement is yours. Merge the reports, keep each finding's label, drop repeats and anything whose
      evidence does not hold, and say whether the change should go ahead.
  redesign:
    description: Map how a part of the interface is built today, then design a better one from the same materials.
    steps:
      - {persona: librarian, task: "Map the screens, components, styles and state behind: {input}"}
      - {persona: design-engineer, task: "Redesign this: {input}\n\nHow it is built today:\n{previous}"}
  plan-and-execute:
    description: Settle the open questions with the user, write an ordered to-do list, then carry it out as written.
    steps:
      - {persona: interactive-planner, task: "Write an ordered to-do list for: {input}"}
      - {persona: executor, task: "Carry out this to-do list:\n{previous}"}

profiles:
  local-qwen:
    description: >-
      Two Qwen3.6 models behind a llama.cpp router that keeps one loaded, as henyo-pi-subagent sets them up. The 27B
      scouts and writes code; the 35B-A3B, with its longer context, plans, reviews and researches. A swap takes about
      5 to 15 seconds, so prefer chains to parallel calls.
    hosts: [pi-henyo]
    one_model_at_a_time: true
    models:
      qwen3.6-27b: {context: 58000}
      qwen3.6-35b-a3b: {context: 200000}
    categories:
      research: {model: qwen3.6-35b-a3b}
      planning: {model: qwen3.6-35b-a3b}
      implementation: {model: qwen3.6-27b}
      review: {model: qwen3.6-35b-a3b}
      document-review: {model: qwen3.6-35b-a3b}
    agents:
      scout: {model: qwen3.6-27b}
      explorer: {model: qwen3.6-27b}
  multi-provider:
    description: >-
      Models from three vendors, one for each role, as "Subagent roles for pi" assigns them. Three of its ids have left
      Pi's list; each is replaced by the same model under its vendor's own provider, which needs that vendor's API key.
    hosts: [pi-tintinweb, pi-nicobailon, pi-example, pi-roles]
    models:
      openai/gpt-5.4: {replaces: openai-codex/gpt-5.4}
      openai/gpt-5.3-codex: {replaces: openai-codex/gpt-5.3-codex}
      google/gemini-3-flash-preview: {replaces: google-antigravity/gemini-3-flash}
    agents:
      reviewer: {model: openai/gpt-5.4}
      librarian: {model: anthropic/claude-sonnet-4-6}
      design-engineer: {model: google/gemini-3-flash-preview}
      executor: {model: openai/gpt-5.3-codex}
      planner: {model: anthropic/claude-sonnet-4-6}
      interactive-planner: {model: anthropic/claude-sonnet-4-6}
    pi_subagents:
      agents:
        reviewer: {thinking: xhigh}
        executor: {thinking: high}
  bounded:
    description: >-
      The limits of Systematic's built-in delegate, on tintinweb: the parent's model, no extensions, no nested agents
      and at most 20 requests a call. The turn limit is 15 because tintinweb allows five more to wrap up.
    hosts: [pi-tintinweb]
    pi_subagents:
      categories:
        research: {max_turns: 15}
        planning: {max_turns: 15}
        implementation: {max_turns: 15}
        review: {max_turns: 15}
        document-review: {max_turns: 15}
