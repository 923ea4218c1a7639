filter:
- css:
    exclude: .views
    selector: '#news'
- html2text
- grepi: Last updated
- strip
kind: url
name: Headlines
tags: !!python/object/apply:builtins.frozenset
- - Town
url: http://127.0.0.1:44349/news
---
filter:
- element-by-id: news
- xpath:
    maxitems: 1
    path: //a
- html2text
kind: url
name: Newest
url: http://127.0.0.1:44349/news#2
---
cookies:
  sid: hush
filter:
- jq: .fish[] | select(.name == "Hake") | .price
headers:
  X-Key: hush
kind: url
name: Hake
url: http://127.0.0.1:44349/fish.json
---
command: echo full
kind: shell
name: Disk
---
enabled: false
filter:
- shellpipe: head -1
kind: browser
navigate: http://127.0.0.1:44349/steps
---
filter: css:#weather
kind: url
name: Weather
url: http://127.0.0.1:44349/whole
