# facetd beside a Superset that runs from one of Superset's own compose files.
# docs/containers.md gives the commands.
name: facetd

x-facetd: &facetd
  image: facetd
  pull_policy: never
  environment:
    # The address that people give their MCP clients.
    FACETD_SERVER_PUBLIC_URL: http://localhost:5008/mcp
    # The address at which people's browsers reach Superset.
    FACETD_SUPERSET_PUBLIC_URL: http://localhost:8088
    # The port below is open to this machine alone.  Others must come through a TLS proxy.
    FACETD_SERVER_TLS_PROXY: "yes"
    # Turns on the check of the Host header, which stops DNS rebinding.
    FACETD_SERVER_ALLOWED_HOSTS: localhost
  networks: [superset]
  volumes: ["config:/etc/facetd:ro"]
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  facetd:
    <<: *facetd
    ports: ["127.0.0.1:5008:5008"]
    restart: unless-stopped
    # Longer than call_timeout, which running calls get to finish.
    stop_grace_period: 45s
    depends_on:
      migrate:
        condition: service_completed_successfully

  migrate:
    <<: *facetd
    command: [migrate]
    healthcheck:
      disable: true

  # Runs only when named.  It reads the importer's output, and fills the volume.
  setup:
    <<: *facetd
    profiles: [setup]
    entrypoint:
      [tini, --, facetd, setup, --from, "-", --access, links, --url, "http://superset:8088"]
    volumes: ["config:/etc/facetd"]
    healthcheck:
      disable: true

networks:
  # Superset's network, on which "db" and "superset" are host names.
  superset:
    name: superset_default
    external: true

volumes:
  config:
