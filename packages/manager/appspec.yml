version: 0.0
os: linux
files:
  - source: conf
    destination: /etc/heddle/manager
hooks:
  ApplicationStop:
    - location: hooks/stop
      timeout: 120
  ApplicationStart:
    - location: hooks/start
      timeout: 30
  ValidateService:
    - location: hooks/validate
      timeout: 300
