title: Team
prefix: team
packs:
  duo: {personas: [scout, worker], workflows: [go]}
  solo: {personas: [critic]}
workflows:
  go:
    steps:
      - {persona: scout, task: "Unlike team-critic, find {input}"}
      - {persona: worker, task: "Do {previous}"}
profiles:
  cheap: {agents: {scout: {model: local/small}}}
  armed: {pi_subagents: {agents: {scout: {tools: "read, grep, bash"}}}}
