# To see it fail: --set sku=monitor
name: quote
description: Price an item with this program's own Go tasks.
inputs:
  sku: {type: string, default: keyboard}
  qty: {type: integer, default: 1}
steps:
  - task: price
    with: {sku: "${{ sku }}", qty: "${{ qty }}"}
    into: total
  - task: add-tax
result:
  cents: ${{ total }}
