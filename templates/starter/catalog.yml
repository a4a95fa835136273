title: @TITLE@
# An exported agent is named <prefix>-<name>.
prefix: "@PREFIX@"
# Every host is built for, unless you list some:
# hosts: [claude-code, pi-tintinweb]
