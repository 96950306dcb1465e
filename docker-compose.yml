services:
  regscore:
    build: .
    image: regscore
    ports:
      - "127.0.0.1:8000:8000"
    environment:
      # Passed on only if it is set where compose runs.
      - REGSCORE_API_KEY
    read_only: true
    tmpfs:
      - /tmp:size=64m,mode=1777
    # Sized for one worker at the default limits; docs/deployment.md shows how to size for less.
    mem_limit: 4g
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    init: true
    stop_grace_period: 30s
    restart: unless-stopped
