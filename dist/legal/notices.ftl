Third-party software

These libraries are shipped unchanged, each under its own licence. The licences are as their makers declare them, and where
several are named, the library's own terms say whether all apply or any one. Notices and licence texts that came with
a library are inside its jar. Its source is at the address given, and in the Maven repository under the same coordinates.
<#list dependencyMap as entry>
<#assign library = entry.key>

${library.groupId}:${library.artifactId}:${library.version}
<#if library.url??>
  ${library.url}
</#if>
<#list library.licenses as licence>
  ${(licence.name!"")?trim}<#if licence.url??> <${licence.url?trim}></#if>
</#list>
</#list>
