@import dev.heddle.api.ApplicationDetail
@import dev.heddle.api.ApplicationView
@import dev.heddle.api.AttemptView
@import dev.heddle.api.ContainerView
@import dev.heddle.api.Page
@import dev.heddle.api.Why
@import dev.heddle.console.Pages
@param ApplicationDetail detail
@param Why why
@param Page<ContainerView> containers
!{ApplicationView application = detail.application();}
@template.layout(title = application.id(), body = @`
  <dl>
    <dt>Name</dt><dd>${application.name()}</dd>
    <dt>Type</dt><dd>${application.type()}</dd>
    <dt>User</dt><dd>${application.user()}</dd>
    <dt>Queue</dt><dd>${application.queue()}</dd>
    <dt>Status</dt><dd>${application.status()}</dd>
    <dt>Used</dt><dd>${application.used().describe()}</dd>
    @if(application.trackingUrl() != null)
      <dt>Page</dt><dd><a href="/proxy/${application.id()}/">The master's own page</a></dd>
    @endif
  </dl>
  @if(!why.reasons().isEmpty())
    <h2>Why it waits</h2>
    @for(Why.Reason reason : why.reasons())
      <p>${reason.message()} <code>${reason.setting()}</code></p>
    @endfor
  @elseif(!application.diagnostics().isEmpty())
    <h2>Diagnostics</h2>
    <pre>${application.diagnostics()}</pre>
  @endif
  <h2>Attempts</h2>
  <table>
    <tr><th>Id</th><th>State</th><th>Master's node</th><th>Diagnostics</th></tr>
    @for(AttemptView attempt : detail.attempts())
      !{AttemptView.Master master = attempt.master();}
      <tr>
        <td>${attempt.id()}</td>
        <td>${attempt.state()}</td>
        <td>
          @if(master != null)
            ${master.node()} (<a href="${Pages.logsLink(master.nodeHttpAddress(), master.container(), application.user())}">logs</a>)
          @endif
        </td>
        <td><pre>${attempt.diagnostics()}</pre></td>
      </tr>
    @endfor
  </table>
  @if(!containers.items().isEmpty())
    <h2>Containers</h2>
    <table>
      <tr><th>Id</th><th>State</th><th>Node</th><th>Size</th><th>Exit status</th></tr>
      @for(ContainerView container : containers.items())
        <tr>
          <td><a href="${Pages.logsLink(container.nodeHttpAddress(), container.id(), application.user())}">${container.id()}</a></td>
          <td>${container.state()}</td>
          <td>${container.node()}</td>
          <td>${container.size().describe()}</td>
          <td>${container.exitStatus()}</td>
        </tr>
      @endfor
    </table>
  @endif
  @if(containers.next() != null)
    <p><a href="?after=${containers.next()}">More containers</a></p>
  @endif
`)
