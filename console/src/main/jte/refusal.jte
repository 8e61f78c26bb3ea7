@param String message
@template.layout(title = "Not available", body = @`<p>${message}</p>`)
