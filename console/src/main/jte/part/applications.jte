@import dev.heddle.api.ApplicationView
@import dev.heddle.console.pages.Links
@import dev.heddle.console.pages.Show
@import java.util.List
@param List<ApplicationView> applications
!{boolean isMany = applications.stream().anyMatch(each -> each.cluster() != null);}
<table>
  <thead><tr><th>Name</th>@if(isMany)<th>Cluster</th>@endif<th>Status</th><th>User</th><th>Queue</th><th>Type</th><th>Submitted</th><th class="number">Time</th><th>Granted</th></tr></thead>
  <tbody>
  @for(ApplicationView application : applications)
    <tr>
      <td class="name"><a href="${Links.application(application.id())}">${application.name().isBlank() ? "(no name)" : application.name()}</a><small>${application.id()}</small></td>
      @if(isMany)
        <td><a href="${Links.applications("cluster", application.cluster())}">${application.cluster()}</a></td>
      @endif
      <td>@template.part.state(application.status())</td>
      <td><a href="${Links.applications("user", application.user())}">${application.user()}</a></td>
      <td><a href="${Links.applications("queue", application.queue())}">${application.queue()}</a></td>
      <td>${application.type()}</td>
      <td>@template.part.time(application.submittedAtMillis())</td>
      <td class="number">${Show.span(application.submittedAtMillis(), application.endedAtMillis())}</td>
      <td>${Show.size(application.used())}</td>
    </tr>
  @endfor
  </tbody>
</table>
