title: @TITLE@
# An exported agent is named <prefix>-<name>.
prefix: "@PREFIX@"
# Tells this catalog from another with the same prefix. Keep it as it is.
id: "@ID@"
@TOOL@# Every host is built for, unless you list some:
# hosts: [claude-code, pi-tintinweb]
