<?php
// Serves made-up requests: decodes each from JSON, updates a cache of sessions and renders a page.
mt_srand(1);

final class Line {
    public function __construct(public string $article, public int $quantity, public float $price) {}
}

final class Session {
    public array $lines = [];
    public function __construct(public string $user) {}

    public function render(): string {
        $rows = array_map(
            fn(Line $line) => sprintf('<tr><td>%s<td>%.2f', htmlspecialchars($line->article), $line->quantity * $line->price),
            $this->lines);
        return "<h1>$this->user</h1><table>" . implode("\n", $rows) . '</table>';
    }
}

$sessions = [];
$checksum = 0;
for ($i = 0; $i < (int)($argv[1] ?? 30000); $i++) {
    $text = json_encode(['user' => 'user' . mt_rand(1, 6000), 'article' => 'part <' . mt_rand(1, 900) . '>',
                         'quantity' => mt_rand(1, 9), 'tags' => explode(' ', 'new blue large')]);
    $request = json_decode($text, true);
    $session = $sessions[$request['user']] ??= new Session($request['user']);
    $session->lines[] = new Line($request['article'], $request['quantity'], mt_rand(100, 9999) / 100);
    $checksum = crc32($checksum . $session->render());
    if (count($session->lines) > mt_rand(4, 12)) unset($sessions[$request['user']]);
}
echo $checksum, "\n";
