title: Crew
prefix: crew
