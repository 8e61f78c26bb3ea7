{
  "bomFormat": "CycloneDX",
  "specVersion": "1.5",
  "version": 1,
  "components": [
<#list dependencyMap as entry>
<#assign library = entry.key>
    {
      "type": "library",
      "group": "${library.groupId}",
      "name": "${library.artifactId}",
      "version": "${library.version}",
      "purl": "pkg:maven/${library.groupId}/${library.artifactId}@${library.version}",
      "licenses": [<#list entry.value as name>{"license": {"name": "${name?json_string}"}}<#sep>, </#list>]
    }<#sep>,</#sep>
</#list>
  ]
}
