@import dev.heddle.api.ContainerView
@import dev.heddle.console.pages.Links
@param ContainerView container
<a href="${Links.logs(container.id())}">Logs</a>
@if(container.state() == ContainerView.State.RUNNING)
  · <a href="${Links.shell(container.id())}">Shell</a>
@endif
