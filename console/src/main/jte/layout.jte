@param String title
@param gg.jte.Content body
<!DOCTYPE html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>${title} - Heddle</title>
  <link rel="stylesheet" href="/console.css">
</head>
<body>
<header><a href="/">Heddle</a></header>
<main>
  <h1>${title}</h1>
  ${body}
</main>
</body>
</html>
