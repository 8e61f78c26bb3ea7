@template.part.layout(title = "Edit the queues", section = "Queues", body = @`
  <h1>Edit the queues</h1>
  @template.part.signIn()
  <div class="columns" hx-get="/queues/draft" hx-trigger="signed-in from:body" hx-disinherit="*"></div>
`)
