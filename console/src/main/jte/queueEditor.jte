@import dev.heddle.console.pages.Scope
@param Scope scope
@template.part.layout(scope = scope, title = "Edit the queues", section = "Queues", body = @`
  <h1>Edit the queues${scope.chosen() == null ? "" : " of " + scope.chosen()}</h1>
  @template.part.signIn()
  @if(scope.isOne())
    <div class="columns" hx-get="${scope.link("/queues/draft")}" hx-trigger="signed-in from:body" hx-disinherit="*"></div>
  @else
    <p class="note">Each cluster has its own queues. Choose one above.</p>
  @endif
`)
