@import dev.heddle.api.ApplicationView
@import dev.heddle.api.ClusterView
@import dev.heddle.api.Page
@import java.time.Instant
@param ClusterView cluster
@param Page<ApplicationView> applications
@template.layout(title = "Cluster", body = @`
  <dl>
    <dt>Nodes</dt><dd>${cluster.nodes()}</dd>
    <dt>Used</dt><dd>${cluster.used().describe()}</dd>
    <dt>Capacity</dt><dd>${cluster.capacity().describe()}</dd>
    <dt>Applications</dt><dd>${cluster.runningApplications()} running, ${cluster.waitingApplications()} waiting</dd>
    <dt>Version</dt><dd>${cluster.version()}</dd>
  </dl>
  <h2>Applications</h2>
  @if(applications.items().isEmpty())
    <p>None yet. Try <code>heddle run -- echo hello</code>.</p>
  @else
    <table>
      <tr><th>Id</th><th>Name</th><th>User</th><th>Queue</th><th>Status</th><th>Used</th><th>Submitted</th></tr>
      @for(ApplicationView application : applications.items())
        <tr>
          <td><a href="/applications/${application.id()}">${application.id()}</a></td>
          <td>${application.name()}</td>
          <td>${application.user()}</td>
          <td>${application.queue()}</td>
          <td>${application.status()}</td>
          <td>${application.used().describe()}</td>
          <td>${Instant.ofEpochSecond(application.submittedAtMillis() / 1000).toString()}</td>
        </tr>
      @endfor
    </table>
  @endif
  @if(applications.next() != null)
    <p><a href="?after=${applications.next()}">Older</a></p>
  @endif
`)
