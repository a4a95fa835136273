title: Team
prefix: team
id: team-1
packs:
  duo: {personas: [scout, worker], workflows: [go]}
workflows:
  go:
    steps:
      - {persona: scout, task: "Find {input}"}
      - {persona: worker, task: "Do {previous}"}
